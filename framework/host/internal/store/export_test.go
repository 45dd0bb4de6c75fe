package store

var (
	EncodeJournal = encodeJournal
	DecodeJournal = decodeJournal
	AppendUpdate  = appendUpdate
)

var (
	DecodeNotices = decodeNotices
)
