// Package clienttest runs one list of scenarios against every client: Go's, JavaScript's
// and C#'s, on each platform that can be had here.
//
// A player is a process, called a driver, that takes orders on its standard input and
// reports on its standard output. Each is a line of fields with tabs between them, and
// bytes are in hex. The drivers are in driver/ and testdata/.
//
//	Order                                            Report
//	dial URL NAME CREDENTIALS FRESH RECONNECT_MS     online, or error
//	join MODE GAME VERSION CODE PRIVATE QUEUE TOKEN TOPIC
//	                                                 waiting CODE TAKEN SEATS OWNER QUEUE TOKEN NAMES MINUTES
//	                                                 entered ROOM SELF CODE TOKEN IDS, and later resumed
//	                                                 view STATE SEQ, event OPCODE PAYLOAD, roster IDS, standins IDS RETURNED
//	                                                 result REASON WINNER STANDINGS DATA DISMISSAL, or error
//	call OPCODE PAYLOAD, send OPCODE PAYLOAD         answer SEQ CODE
//	enqueue QUEUE                                    enqueued CODE
//	status                                           status CONNECTED RECONNECTS NAME
//	begin, dequeue, leave, close
//
// A code is "ok" or a refusal's. An error has such a code, or "closed", "left" or "failed".
// An order that the client does not take at that point is reported as misuse.
package clienttest
