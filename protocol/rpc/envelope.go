package rpc

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
)

// minCompress is the shortest body that is worth a compressor's time.
const minCompress = 256

// seal compresses and encrypts the plain body of p, and returns the packet's
// bytes.
func (o *Options) seal(p Packet) ([]byte, error) {
	if o.Compressor != nil && len(p.Body) >= minCompress {
		if len(p.Body) > o.MaxInflated {
			return nil, tooLarge(len(p.Body), o.MaxInflated)
		}
		short, err := o.Compressor.Compress(p.Body)
		if err != nil {
			return nil, fmt.Errorf("rpc: compress: %w", err)
		}
		if len(short) < len(p.Body) {
			p.Body, p.Compressed = short, true
		}
	}
	if o.Cipher != nil {
		p.Encrypted = true
		size := o.Cipher.NonceSize()
		nonce := make([]byte, size, size+len(p.Body)+o.Cipher.Overhead())
		_, _ = rand.Read(nonce) // documented never to fail
		p.Body = o.Cipher.Seal(nonce, nonce, p.Body, associatedData(p))
	}
	return AppendPacket(nil, p)
}

// open undoes seal, and returns the plain body of p.
func (o *Options) open(p Packet) ([]byte, error) {
	switch {
	case p.Encrypted && o.Cipher == nil:
		return nil, malformed("the body is encrypted, and its receiver has no cipher")
	case !p.Encrypted && o.Cipher != nil:
		return nil, malformed("the body is plain, and its receiver requires encryption")
	case p.Compressed && o.Compressor == nil:
		return nil, malformed("the body is compressed, and its receiver has no compressor")
	}
	body := p.Body
	var err error
	if p.Encrypted {
		size := o.Cipher.NonceSize()
		if len(body) < size {
			return nil, malformed("the body is shorter than its nonce of %d bytes", size)
		}
		if body, err = o.Cipher.Open(nil, body[:size], body[size:], associatedData(p)); err != nil {
			return nil, malformed("the packet was changed, or encrypted with another key: %w", err)
		}
	}
	if p.Compressed {
		if body, err = o.Compressor.Decompress(body, o.MaxInflated); errors.Is(err, ErrTooLarge) {
			return nil, err
		} else if err != nil {
			return nil, malformed("the body does not inflate: %w", err)
		}
	}
	return body, nil
}

// associatedData ties a body to its header, so that it cannot be passed off as
// part of another call or sent back as another kind of packet.
func associatedData(p Packet) []byte {
	data := append(make([]byte, 0, 9), p.flags())
	data = binary.BigEndian.AppendUint32(data, p.Seq)
	return binary.BigEndian.AppendUint32(data, p.ProtoID)
}

// marshal encodes message, which may be nil, as a body.
func marshal[T any](codec Codec, message *T) ([]byte, error) {
	if message == nil {
		message = new(T)
	}
	body, err := codec.Marshal(message)
	if err != nil {
		return nil, fmt.Errorf("rpc: encode %T: %w", message, err)
	}
	return body, nil
}

func unmarshal[T any](codec Codec, body []byte) (*T, error) {
	message := new(T)
	if err := codec.Unmarshal(body, message); err != nil {
		return nil, badBody(err)
	}
	return message, nil
}

// unpack opens p and decodes its message.
func unpack[T any](o *Options, p Packet) (*T, error) {
	body, err := o.open(p)
	if err != nil {
		return nil, err
	}
	return unmarshal[T](o.Codec, body)
}
