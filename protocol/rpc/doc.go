// Package rpc speaks the request, response and push protocol of lobby services
// and WeChat minigame clients. It is independent of the game frames of package
// protocol.
//
// A [Method] is the id of a call together with its request and response types,
// and a [Topic] is the same for a push. The protolint command generates both
// from .proto files, and plain structs work too. Put handlers on a [Mux], serve
// it with a [Server], and connect with [NewClient]. Both run over any
// [net.Conn] and make one Write for each packet, so that a packet is one
// WebSocket message.
//
// Bodies are JSON unless [Options] names another [Codec]. Package protobody has
// those for generated protobuf messages.
//
// [AppendPacket], [DecodePacket] and [PacketReader] are the byte layout alone,
// for proxies and tools.
package rpc
