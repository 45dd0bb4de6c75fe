// Package bundle publishes a version of a game as signed static files, and
// downloads and verifies such a version. The layout is the one that Unity
// clients download, and any web server can serve it:
//
//	{base}/{gameId}/{version}/game.json          the manifest
//	                          files.txt          each file's name, MD5 and size
//	                          files.txt.sig      RSA signature of the names and MD5s
//	                          {stem}_{md5}{ext}  one for each line of files.txt
//
// [Publish] writes a version. A [Cache] fetches one into a local folder, or
// opens it there offline, and returns a [Bundle]: an [io/fs.FS] of the verified
// files under their plain names.
//
// [PublishCurrent] writes {base}/current.txt, a signed and expiring record of
// which version of each game is current. Clients read it with
// [Cache.CurrentVersion], and a [Follower] keeps a host on it.
//
// The signature alone covers neither the manifest nor anything stronger than
// MD5. Publish therefore lists the manifest among the files and records each
// other file's SHA-256 in it, and [Bundle.Module] hands out code only from a
// bundle that has both protections.
package bundle
