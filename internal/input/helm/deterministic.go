package helm

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"text/template"
	"time"
)

// seed picks one of two fixed sets of results for the random functions and the clock. The two differ
// wherever they can, so rendering with both shows every field that is random, which is then refused.
// None of these results is ever output as a secret.
type seed int

const (
	firstSeed seed = iota
	secondSeed
)

// deterministicFuncs replaces sprig's random functions and its clock.
type deterministicFuncs struct {
	*trace
	seed seed
	// calls counts by template, so that one template's results do not depend on another's calls.
	calls map[string]int
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hex     = digits + "abcdef"
)

// functions returns a replacement for each function of sprig whose result can differ between two calls.
func (d *deterministicFuncs) functions(sprig template.FuncMap) template.FuncMap {
	all := template.FuncMap{
		"randAlphaNum": func(count int) string { return d.text(letters+digits, count) },
		"randAlpha":    func(count int) string { return d.text(letters, count) },
		"randAscii":    func(count int) string { return d.text(letters+digits, count) },
		"randNumeric":  func(count int) string { return d.text(digits, count) },
		"randBytes":    d.base64,
		"randInt":      d.integer,
		"shuffle":      d.shuffle,
		"uuidv4":       d.uuid,
		"bcrypt":       d.bcrypt,
		"htpasswd":     func(user, password string) string { return user + ":" + d.bcrypt(password) },
		"genPrivateKey": func(string) (string, error) {
			made, err := d.certificate("")
			return made.Key, err
		},
	}
	// The real function stays, since decryptAES must accept its result.
	encrypt, _ := sprig["encryptAES"].(func(string, string) (string, error))
	all["encryptAES"] = func(password, text string) (string, error) {
		d.usedRandom = true
		return encrypt(password, text)
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		all[name], all[name+"WithKey"] = d.certificate, d.certificate
	}
	d.addClock(all, sprig)
	return all
}

// text differs between the seeds at every position.
func (d *deterministicFuncs) text(alphabet string, count int) string {
	d.usedRandom = true
	d.calls[d.template]++
	source := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, d.template, d.calls[d.template]))))
	text := make([]byte, max(0, count))
	for i := range text {
		text[i] = alphabet[(source.IntN(len(alphabet))+int(d.seed))%len(alphabet)]
	}
	return string(text)
}

func (d *deterministicFuncs) base64(count int) string {
	return base64.StdEncoding.EncodeToString([]byte(d.text(letters, count)))
}

func (d *deterministicFuncs) integer(least, limit int) int {
	d.usedRandom = true
	return [...]int{firstSeed: least, secondSeed: max(least, limit-1)}[d.seed]
}

func (d *deterministicFuncs) shuffle(text string) string {
	d.usedRandom = true
	runes := []rune(text)
	cut := min(int(d.seed), len(runes))
	return string(slices.Concat(runes[cut:], runes[:cut]))
}

func (d *deterministicFuncs) uuid() string {
	text := d.text(hex, 30)
	return fmt.Sprintf("%s-%s-4%s-8%s-%s", text[:8], text[8:12], text[12:15], text[15:18], text[18:])
}

func (d *deterministicFuncs) bcrypt(string) string { return "$2a$10$" + d.text(letters+digits, 53) }

// certificate has the fields of sprig's.
type certificate struct{ Cert, Key string }

// certificate makes a real pair, since a chart may parse it, with a type of key that is fast to generate.
func (d *deterministicFuncs) certificate(name string, _ ...any) (certificate, error) {
	key := ed25519.NewKeyFromSeed([]byte(d.text(letters, ed25519.SeedSize)))
	fields := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, NotBefore: d.now(), NotAfter: d.now()}
	cert, certErr := x509.CreateCertificate(nil, fields, fields, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return certificate{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}, errors.Join(certErr, keyErr)
}

// now differs between the seeds in every part, the weekday too.
func (d *deterministicFuncs) now() time.Time {
	d.usedRandom = true
	return [...]time.Time{
		firstSeed:  time.Date(2001, time.February, 3, 4, 5, 6, 111111111, time.UTC),
		secondSeed: time.Date(2112, time.November, 24, 17, 38, 49, 999999999, time.UTC),
	}[d.seed]
}

// timeOf returns the time that sprig takes a value for: now, unless it is a time or an integer.
func (d *deterministicFuncs) timeOf(value any) time.Time {
	switch value := value.(type) {
	case time.Time:
		return value
	case *time.Time:
		return *value
	case int, int32, int64:
		return time.Unix(reflect.ValueOf(value).Int(), 0)
	}
	return d.now()
}

func (d *deterministicFuncs) addClock(all, sprig template.FuncMap) {
	format, _ := sprig["dateInZone"].(func(string, any, string) string)
	round, _ := sprig["durationRound"].(func(any) string)
	inZone := func(layout string, value any, zone string) string { return format(layout, d.timeOf(value), zone) }
	all["now"], all["dateInZone"], all["date_in_zone"] = d.now, inZone, inZone
	all["date"] = func(layout string, value any) string { return inZone(layout, value, "UTC") }
	all["htmlDate"] = func(value any) string { return inZone(time.DateOnly, value, "UTC") }
	all["htmlDateInZone"] = func(value any, zone string) string { return inZone(time.DateOnly, value, zone) }
	all["ago"] = func(value any) string { return d.now().Sub(d.timeOf(value)).Round(time.Second).String() }
	all["durationRound"] = func(value any) string {
		if since, isTime := value.(time.Time); isTime {
			value = int64(d.now().Sub(since))
		}
		return round(value)
	}
}
