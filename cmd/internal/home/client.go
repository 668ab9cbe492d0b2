package home

import (
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"sync"

	"github.com/askhook/askhook/openapi"
)

// A CertFile returns the path of the certificate that a home's own service
// presents. It is called only when that service uses TLS.
type CertFile func(Dir) (string, error)

// Client returns a client that acts in the role, at the address if one is
// given, and otherwise where [Dir.Access] says. It makes no request.
//
// This home's own service is looked up again for each request, so the client
// outlives a restart on another port. While that service is stopped, Client
// still succeeds and each call fails with [ErrNoService].
func (d Dir) Client(role openapi.Role, address string, certFile CertFile) (*openapi.ClientWithResponses, error) {
	access, err := d.Access(role, address)
	if err != nil && !errors.Is(err, ErrNoService) {
		return nil, err
	}
	if err == nil && !access.Local {
		return openapi.Connect(access.URL, access.Token)
	}
	local := &localService{dir: d, role: role, certFile: certFile}
	local.transport = sync.OnceValue(local.newTransport)
	return openapi.Connect("http://askhook", "", openapi.WithHTTPClient(local))
}

// localService sends each request to wherever service.json points now.
type localService struct {
	dir       Dir
	certFile  CertFile
	role      openapi.Role
	transport func() *http.Transport
}

func (s *localService) Do(req *http.Request) (*http.Response, error) {
	service, err := s.dir.Service()
	if err != nil {
		return nil, err
	}
	base, err := url.Parse(service.URL)
	if err != nil {
		return nil, ErrNoService
	}
	token := Getenv("TOKEN")
	if token == "" {
		if token, err = s.dir.token(s.role); err != nil {
			return nil, err
		}
	}
	req.URL.Scheme, req.URL.Host, req.Host = base.Scheme, base.Host, base.Host
	req.Header.Set("Authorization", "Bearer "+token)
	return (&http.Client{Transport: s.transport()}).Do(req)
}

func (s *localService) newTransport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = nil
	// The certificate is for the service's public name, not for the address in
	// service.json. So it is compared with the file instead.
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true, VerifyConnection: s.presentsOurCertificate}
	return transport
}

func (s *localService) presentsOurCertificate(connection tls.ConnectionState) error {
	file, err := s.certFile(s.dir)
	if err != nil {
		return err
	}
	rest, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("read tls.cert: %w", err)
	}
	for block, rest := pem.Decode(rest); block != nil; block, rest = pem.Decode(rest) {
		if bytes.Equal(block.Bytes, connection.PeerCertificates[0].Raw) {
			return nil
		}
	}
	return fmt.Errorf("the service's certificate is not the one in %s. Restart the service", file)
}
