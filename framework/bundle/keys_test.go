package bundle

import (
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"strings"
	"testing"
)

func block(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func publicPEM(key *rsa.PrivateKey) string {
	return block("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(key.Public())))
}

func privatePEM(key *rsa.PrivateKey) string {
	return block("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

func TestKeyForms(t *testing.T) {
	two := "old key\n" + publicPEM(testKey()) + block("RSA PUBLIC KEY", x509.MarshalPKCS1PublicKey(&otherKey().PublicKey))
	joined := savedAs(two)
	joined["no line break"] = strings.Replace(two, "-----\n-----BEGIN", "----------BEGIN", 1)
	joined["BOM between"] = strings.Replace(two, "-----\n-----BEGIN", "-----\r\n\ufeff-----BEGIN", 1)
	for name, form := range joined {
		keys := must(ParsePublicKeys([]byte(form)))
		if len(keys) != 2 || !keys[0].Equal(testKey().Public()) || !keys[1].Equal(otherKey().Public()) {
			t.Errorf("%s: other public keys", name)
		}
	}
	forms := savedAs(privatePEM(testKey()))
	forms["PKCS #1"] = block("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(testKey()))
	for name, form := range forms {
		if !must(ParsePrivateKey([]byte(form))).Equal(testKey()) {
			t.Errorf("%s: another private key", name)
		}
	}
}

func TestBase64Signature(t *testing.T) {
	s := published(t)
	s.cache.Base = s.base
	text := base64.StdEncoding.EncodeToString(must(os.ReadFile(s.remote(signatureName))))
	forms := savedAs(text[:76] + "\n" + text[76:] + "\n")
	forms["no padding"] = strings.TrimRight(text, "=")
	for name, form := range forms {
		files{signatureName: form}.writeTo(s.remote(""))
		equal(t, name+": offline", must(s.fetch()).Offline(), false)
		must(s.open())
	}
	s.cache.Keys[0] = &otherKey().PublicKey
	_, err := s.fetch()
	refused(t, err, ErrSignature, "does not match")
}

func TestKeyErrors(t *testing.T) {
	public, private := publicPEM(testKey()), privatePEM(testKey())
	edwards := ed25519.NewKeyFromSeed(make([]byte, 32))
	for text, data := range map[string]string{
		"not a PEM file":      "ssh-rsa AAAA",
		`found "PRIVATE KEY"`: private,
		"damaged or cut":      public[:100] + "\n" + public,
		"damaged public key":  block("PUBLIC KEY", []byte("x")),
		"want an RSA key":     block("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(edwards.Public()))),
	} {
		_, err := ParsePublicKeys([]byte(data))
		refused(t, err, nil, text)
	}
	for text, data := range map[string]string{
		`found "PUBLIC KEY"`: public,
		"found 2 PEM blocks": private + private,
		"is encrypted":       block("ENCRYPTED PRIVATE KEY", []byte("x")),
		"want an RSA key":    block("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(edwards))),
	} {
		_, err := ParsePrivateKey([]byte(data))
		refused(t, err, nil, text)
	}
}

func TestPublicKeyFromBase64(t *testing.T) {
	want := must(ParsePublicKeys(fixture("public.pem")))[0]
	modulus := base64.StdEncoding.EncodeToString(want.N.Bytes())
	if !must(PublicKeyFromBase64(" "+modulus+"\r\n", "AQAB")).Equal(want) {
		t.Error("another key")
	}
	for text, pair := range map[string][2]string{
		"swapped":    {"AQAB", modulus},
		"modulus:":   {"!", "AQAB"},
		"exponent:":  {modulus, "65537"},
		"exponent 0": {modulus, ""},
		"2040 bits":  {modulus[:340], "AQAB"},
	} {
		_, err := PublicKeyFromBase64(pair[0], pair[1])
		refused(t, err, nil, text)
	}
}

func FuzzKeys(f *testing.F) {
	f.Add(fixture("public.pem"))
	f.Add([]byte(block("RSA PRIVATE KEY", []byte{0x30, 0})))
	f.Fuzz(func(t *testing.T, data []byte) {
		if verifySignature([]*rsa.PublicKey{&testKey().PublicKey}, nil, data) == nil {
			t.Fatal("it passed for a signature")
		}
		keys, err := ParsePublicKeys(data)
		if (err == nil) != (len(keys) > 0) {
			t.Fatalf("%d keys and %v", len(keys), err)
		}
		if private, err := ParsePrivateKey(data); err == nil {
			keys = append(keys, &private.PublicKey)
		}
		for _, key := range keys {
			check(checkKey(key))
		}
	})
}
