package store

var (
	EncodeJournal = encodeJournal
	DecodeJournal = decodeJournal
	AppendUpdate  = appendUpdate
)

var (
	EncodeNotices = encodeNotices
	DecodeNotices = decodeNotices
)
