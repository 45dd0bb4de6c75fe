package protocol

// The codes with which a host refuses, in an [Error] or an [Answer]. A game's own
// codes are above 0.
const (
	CodeMalformed   int32 = -100 // a message could not be decoded
	CodeTooLarge    int32 = -101 // a frame is above the limit; the host hangs up
	CodeTooFast     int32 = -102 // too many frames; the host hangs up
	CodeVersion     int32 = -103 // no session protocol in common; the host hangs up
	CodeDenied      int32 = -104 // the embedding server said no
	CodeInvalid     int32 = -105 // a field has a value that is not allowed
	CodeOutOfPlace  int32 = -106 // the message makes no sense at this point
	CodeUnknownGame int32 = -107 // the host does not serve that version of that game
	CodeNoRoom      int32 = -108 // no room has that code or id
	CodeRoomFull    int32 = -109 // the room takes no more players, or spectators
	CodeNoSeat      int32 = -110 // the token opens no seat
	CodeReplaced    int32 = -111 // another connection resumed the seat; the host hangs up
	CodeBusy        int32 = -112 // the host or the room is at a limit; try again
	CodeUnavailable int32 = -113 // the host is stopping, or has a fault; try again
	CodeStale       int32 = -114 // a call was overtaken by a later command, and no answer to it is kept
	CodeOverflow    int32 = -115 // the game sends this client more at once than the host holds for one connection
	CodeDismissed   int32 = -116 // the seat has ended, as a client that has not greeted is told it
)
