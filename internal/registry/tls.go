package registry

import (
	"crypto/tls"
	"errors"
	"fmt"
)

// IsUntrusted reports whether the certificate of a server, of any kind, was refused.
func IsUntrusted(err error) bool {
	_, refused := errors.AsType[*tls.CertificateVerificationError](err)
	return refused
}

// ExplainTLS adds a hint to a certificate error, and returns any other error unchanged.
func ExplainTLS(err error) error {
	refused, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok {
		return err
	}
	return fmt.Errorf("the server's certificate is not trusted (%w); add its CA to the system's trust store, "+
		"or on Linux name the CA's file in SSL_CERT_FILE", refused.Err)
}
