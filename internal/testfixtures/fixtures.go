// Package testfixtures embeds the files that Unity clients wrote or ship, for
// the tests of several packages. They are evidence of what those clients do, so
// they are never edited or regenerated. Neither are the folders v1, which has one
// file of each format that the library stores, as its first release wrote it, and
// v2, which has those that were new or changed in the second. The command freeze
// wrote both, but for v2/parlour, which that example's own ledgers wrote.
package testfixtures

import "embed"

// WireVectors lists bytes written, read and refused by the C# implementation
// of the wire format and the random stream, as JSON.
//
//go:embed wire_vectors.json
var WireVectors []byte

// Files holds the folders fighter (a behavior catalog) and bundle (a bundle
// signed with openssl, and its public key).
//
//go:embed fighter bundle
var Files embed.FS
