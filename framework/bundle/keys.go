package bundle

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

const (
	minKeyBits = 2048
	maxKeyBits = 16384
)

// pemEnd matches the end of a block, which lacks its line break where two files
// were joined. The second may bring a byte order mark.
var pemEnd = regexp.MustCompile(`(-----END [A-Z ]+-----)[\s\x{feff}]*`)

// ParsePublicKeys reads every RSA key of a PEM file, in order. It takes "PUBLIC
// KEY" and "RSA PUBLIC KEY" blocks of 2048 to 16384 bits, and ignores text
// between them. Any other block, or none, is an error.
func ParsePublicKeys(data []byte) ([]*rsa.PublicKey, error) {
	blocks, err := pemBlocks(data)
	if err != nil {
		return nil, err
	}
	keys := make([]*rsa.PublicKey, len(blocks))
	for i, block := range blocks {
		if keys[i], err = parsePublicBlock(block); err != nil {
			return nil, fmt.Errorf("PEM block %d: %w", i+1, err)
		}
	}
	return keys, nil
}

func parsePublicBlock(block *pem.Block) (*rsa.PublicKey, error) {
	var parsed crypto.PublicKey
	var err error
	switch block.Type {
	case "PUBLIC KEY":
		parsed, err = x509.ParsePKIXPublicKey(block.Bytes)
	case "RSA PUBLIC KEY":
		parsed, err = x509.ParsePKCS1PublicKey(block.Bytes)
	default:
		return nil, fmt.Errorf("want a public key, found %.40q", block.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("damaged public key: %w", err)
	}
	key, ok := parsed.(*rsa.PublicKey)
	if !ok {
		return nil, fmt.Errorf("want an RSA key, found %T", parsed)
	}
	return key, checkKey(key)
}

// PublicKeyFromBase64 returns the RSA key with the given modulus and exponent,
// each a big-endian number in standard base64, as in .NET's RSAKeyValue.
func PublicKeyFromBase64(modulus, exponent string) (*rsa.PublicKey, error) {
	n, err := base64.StdEncoding.DecodeString(strings.TrimSpace(modulus))
	if err != nil {
		return nil, fmt.Errorf("modulus: %w", err)
	}
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(exponent))
	if err != nil {
		return nil, fmt.Errorf("exponent: %w", err)
	}
	e := new(big.Int).SetBytes(raw)
	if e.BitLen() > 31 {
		return nil, errors.New("exponent is above 31 bits: are modulus and exponent swapped?")
	}
	key := &rsa.PublicKey{N: new(big.Int).SetBytes(n), E: int(e.Int64())}
	if err := checkKey(key); err != nil {
		return nil, err
	}
	return key, nil
}

// ParsePrivateKey reads the one unencrypted RSA private key of a PEM file: a
// "PRIVATE KEY" or "RSA PRIVATE KEY" block of 2048 to 16384 bits.
func ParsePrivateKey(data []byte) (*rsa.PrivateKey, error) {
	blocks, err := pemBlocks(data)
	if err != nil {
		return nil, err
	}
	if len(blocks) > 1 {
		return nil, fmt.Errorf("want one private key, found %d PEM blocks", len(blocks))
	}
	var parsed crypto.PrivateKey
	switch block := blocks[0]; {
	case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
		return nil, errors.New(`the private key is encrypted: decrypt it with "openssl pkey"`)
	case block.Type == "PRIVATE KEY":
		parsed, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	case block.Type == "RSA PRIVATE KEY":
		parsed, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	default:
		return nil, fmt.Errorf("want an RSA private key, found %.40q", block.Type)
	}
	if err != nil {
		return nil, fmt.Errorf("damaged private key: %w", err)
	}
	key, ok := parsed.(*rsa.PrivateKey)
	if !ok {
		return nil, fmt.Errorf("want an RSA key, found %T", parsed)
	}
	if err := checkKey(&key.PublicKey); err != nil {
		return nil, err
	}
	return key, nil
}

func pemBlocks(data []byte) ([]*pem.Block, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	// A key that was pasted out of a configuration file is indented.
	var rest []byte
	for line := range bytes.Lines(pemEnd.ReplaceAll(text, []byte("$1\n"))) {
		rest = append(append(rest, bytes.TrimSpace(line)...), '\n')
	}
	// pem.Decode passes over a damaged block, which would drop a key unnoticed.
	want := max(bytes.Count(rest, []byte("-----BEGIN")), bytes.Count(rest, []byte("-----END")))
	var blocks []*pem.Block
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		if block == nil {
			break
		}
		blocks = append(blocks, block)
	}
	switch {
	case want == 0:
		return nil, errors.New(`not a PEM file: no "-----BEGIN" line`)
	case len(blocks) < want:
		return nil, errors.New("a PEM block is damaged or cut short, or has lost its line breaks")
	}
	return blocks, nil
}

func checkKey(key *rsa.PublicKey) error {
	if key == nil || key.N == nil {
		return errors.New("the key is nil")
	}
	if bits := key.N.BitLen(); bits < minKeyBits || bits > maxKeyBits {
		return fmt.Errorf("the key has %d bits, and needs %d to %d", bits, minKeyBits, maxKeyBits)
	}
	if key.E < 3 || key.E%2 == 0 {
		return fmt.Errorf("the key's exponent %d is not an odd number above 1", key.E)
	}
	return nil
}

func verifySignature(keys []*rsa.PublicKey, entries []entry, signature []byte) error {
	digest := sha256.Sum256(signedText(entries))
	fits := false
	for _, raw := range [][]byte{signature, fromBase64(signature)} {
		for _, key := range keys {
			if rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], raw) == nil {
				return nil
			}
			fits = fits || key.Size() == len(raw)
		}
	}
	if !fits {
		return errorOf(ErrSignature, "%s has %d bytes, which fits no trusted key: the key is wrong, or the signature is neither raw bytes nor base64",
			signatureName, len(signature))
	}
	return errorOf(ErrSignature, "%s does not match %s under any trusted key: one of them was changed, or the key is wrong",
		signatureName, listName)
}

// fromBase64 returns nil if data is not a text file of base64.
func fromBase64(data []byte) []byte {
	text, err := decodeText(data)
	if err != nil {
		return nil
	}
	text = bytes.TrimRight(bytes.Join(bytes.Fields(text), nil), "=")
	raw, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil {
		return nil
	}
	return raw
}

// publicKeyOf returns the public half of a signing key, and checks it.
func publicKeyOf(key crypto.Signer) (*rsa.PublicKey, error) {
	if key == nil {
		return nil, errors.New("no key is given")
	}
	public, ok := key.Public().(*rsa.PublicKey)
	if !ok {
		return nil, fmt.Errorf("want an RSA key, found %T", key.Public())
	}
	return public, checkKey(public)
}
