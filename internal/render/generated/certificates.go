package generated

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"reflect"
	"slices"
	"strings"
	"text/template"
)

// certificateKey is the draw of the key that genCA, genSelfSignedCert and genSignedCert
// make for themselves. It is a draw of its own because charts often store the certificate and discard the key.
const certificateKey = "certificateKey"

func isKey(function string) bool { return function == certificateKey || function == "genPrivateKey" }

func isCertificate(function string) bool {
	return function == "genCA" || function == "genSelfSignedCert" || function == "genSignedCert"
}

// certificate has the fields of the type that Sprig's certificate functions return.
type certificate struct{ Cert, Key string }

// certificateRequest is the arguments of any of the certificate functions.
type certificateRequest struct {
	function, commonName string
	ips, hosts           []any
	days                 int
	issuer               certificate
}

func (d *drawFuncs) certificateFuncs() template.FuncMap {
	return template.FuncMap{
		"genPrivateKey":   d.privateKey,
		"buildCustomCert": d.buildCustomCert,
		"genCA": func(name string, days int) (certificate, error) {
			return d.withNewKey(certificateRequest{function: "genCA", commonName: name, days: days})
		},
		"genCAWithKey": func(name string, days int, key string) (certificate, error) {
			return d.withGivenKey(certificateRequest{function: "genCA", commonName: name, days: days}, key)
		},
		"genSelfSignedCert": func(name string, ips, hosts []any, days int) (certificate, error) {
			return d.withNewKey(certificateRequest{"genSelfSignedCert", name, ips, hosts, days, certificate{}})
		},
		"genSelfSignedCertWithKey": func(name string, ips, hosts []any, days int, key string) (certificate, error) {
			return d.withGivenKey(certificateRequest{"genSelfSignedCert", name, ips, hosts, days, certificate{}}, key)
		},
		"genSignedCert": func(name string, ips, hosts []any, days int, ca certificate) (certificate, error) {
			return d.withNewKey(certificateRequest{"genSignedCert", name, ips, hosts, days, ca})
		},
		"genSignedCertWithKey": func(name string, ips, hosts []any, days int, ca certificate, key string) (certificate, error) {
			return d.withGivenKey(certificateRequest{"genSignedCert", name, ips, hosts, days, ca}, key)
		},
	}
}

func (d *drawFuncs) privateKey(kind string) (string, error) {
	return d.draw("genPrivateKey", call{generate: func() (string, error) {
		return d.sprig["genPrivateKey"].(func(string) string)(kind), nil
	}})
}

// withNewKey makes the same kind of key as Sprig does.
func (d *drawFuncs) withNewKey(r certificateRequest) (certificate, error) {
	key, err := d.draw(certificateKey, call{generate: func() (string, error) {
		key, err := rsa.GenerateKey(rand.Reader, 2048)
		if err != nil {
			return "", err
		}
		return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})), nil
	}})
	if err != nil {
		return certificate{}, err
	}
	return d.issue(r, key)
}

func (d *drawFuncs) withGivenKey(r certificateRequest, key string) (certificate, error) {
	if !holdsStandInPEM(key) {
		// Sprig checks the key, and returns it in an encoding of its own choice.
		checked, err := d.callSprig("genCAWithKey", "", 1, key)
		if err != nil {
			return certificate{}, err
		}
		key = checked.Key
	}
	return d.issue(r, key)
}

func (d *drawFuncs) issue(r certificateRequest, key string) (certificate, error) {
	arguments := []any{r.commonName, r.ips, r.hosts, r.days, key}
	switch r.function {
	case "genCA":
		arguments = []any{r.commonName, r.days, key}
	case "genSignedCert":
		arguments = []any{r.commonName, r.ips, r.hosts, r.days, r.issuer, key}
	}
	cert, err := d.draw(r.function, call{
		inputs: fmt.Sprintf("%q %q %q %d", r.commonName, r.ips, r.hosts, r.days), key: key, issuer: r.issuer.Cert,
		madeFromInputs: r.describes,
		generate: func() (string, error) {
			made, err := d.callSprig(r.function+"WithKey", arguments...)
			return made.Cert, err
		},
	})
	return certificate{cert, key}, err
}

// describes reports whether a certificate is for the request's names and addresses.
func (r certificateRequest) describes(text string) bool {
	cert := parseCertificate(text)
	return cert != nil && cert.Subject.CommonName == r.commonName &&
		slices.EqualFunc(cert.DNSNames, r.hosts, func(has string, wanted any) bool { return has == fmt.Sprint(wanted) }) &&
		slices.EqualFunc(cert.IPAddresses, r.ips, func(has net.IP, wanted any) bool { return has.Equal(net.ParseIP(fmt.Sprint(wanted))) })
}

// buildCustomCert is Sprig's, which would refuse a stand-in.
func (d *drawFuncs) buildCustomCert(cert, key string) (certificate, error) {
	certPEM, certErr := base64.StdEncoding.DecodeString(cert)
	keyPEM, keyErr := base64.StdEncoding.DecodeString(key)
	if holdsStandInPEM(string(certPEM)) || holdsStandInPEM(string(keyPEM)) {
		return certificate{string(certPEM), string(keyPEM)}, errors.Join(certErr, keyErr)
	}
	return d.callSprig("buildCustomCert", cert, key)
}

// callSprig calls a certificate function by reflection, since Sprig does not export the type that they take and return.
func (d *drawFuncs) callSprig(name string, arguments ...any) (certificate, error) {
	function := reflect.ValueOf(d.sprig[name])
	values := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = reflect.ValueOf(argument).Convert(function.Type().In(i))
	}
	results := function.Call(values)
	err, _ := results[1].Interface().(error)
	return results[0].Convert(reflect.TypeFor[certificate]()).Interface().(certificate), err
}

// parseCertificate returns the first certificate of a PEM text, or nil.
func parseCertificate(text string) *x509.Certificate {
	block, _ := pem.Decode([]byte(strings.TrimSpace(text)))
	if block == nil {
		return nil
	}
	cert, _ := x509.ParseCertificate(block.Bytes) // nil if it is something else
	return cert
}

func isKeyOf(cert, key string) bool {
	_, err := tls.X509KeyPair([]byte(cert), []byte(key))
	return err == nil
}

func isSignedBy(cert, ca string) bool {
	signed, signer := parseCertificate(cert), parseCertificate(ca)
	return signed != nil && signer != nil && signed.CheckSignatureFrom(signer) == nil
}
