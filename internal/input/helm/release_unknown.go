package helm

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// optional returns the documents that are gone once each unknown boolean is false, and each sampled number 0. The varied run
// cannot tell that too, since it would then not show what is unknown inside them.
func (t *releaseTemplater) optional(documents []manifest.File, revision int) []manifest.File {
	switches := slices.DeleteFunc(scalarsOf(t.values), func(each scalar) bool { return t.offValue(each) == nil })
	if len(switches) == 0 {
		return nil
	}
	off, err := t.documentsWith(t.valuesWith(switches, t.offValue), firstSeed, revision, lenientDemands(firstSeed))
	if err != nil {
		return nil
	}
	return missingIn(off, documents)
}

// offValue returns nil for a value that is known, or that is no switch.
func (t *releaseTemplater) offValue(given scalar) any {
	if _, isNumber := given.value.(float64); isNumber && given.isAmong(t.sampled) {
		return 0.0
	}
	if !t.isOnePlaceholder(given.value) && given.value != UnknownValue && !given.isAmong(t.sampled) {
		return nil
	}
	_, isBoolean := valueAt(t.defaults, given.path).(bool)
	if isBoolean || given.path.Last().Name == "enabled" || slices.Contains(switchesOf(t.loaded), given.path.String()) {
		return false
	}
	return nil
}

func (t *releaseTemplater) documentsWith(values map[string]any, seed seed, revision int, replaced template.FuncMap) ([]manifest.File, error) {
	rendered, err := t.renderAs(values, seed, revision, replaced)
	if err != nil {
		return nil, err
	}
	return t.postRendered(rendered.files)
}

// missingIn returns the documents whose object another run lacks, without hooks. It parses only those that differ.
func missingIn(other, documents []manifest.File) []manifest.File {
	has := map[manifest.ID]bool{}
	for _, document := range other {
		if !slices.Contains(documents, document) {
			head, _ := parseHook(document.Data)
			has[head.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(documents), func(document manifest.File) bool {
		if slices.Contains(other, document) {
			return true
		}
		head, events := parseHook(document.Data)
		return has[head.ID] || events != nil
	})
}

// samplePlaceholders reports whether any placeholder needed a sample, as one does that a template compares with a number.
func (t *releaseTemplater) samplePlaceholders() bool {
	var round int
	if t.sampled, round = t.placeholdersThatFail(t.demands(firstSeed)); t.sampled == nil {
		return false
	}
	t.values = t.withSamples(t.sampled, round)
	t.variedValues = t.varyValues()
	return true
}

// varied returns nil if the chart refuses the changed values. The tests in the post-renderer then catch what differs.
func (t *releaseTemplater) varied(revision int) []manifest.File {
	if metadata := t.loaded.Metadata; t.request.VersionVaries {
		defer func(version string) { metadata.Version = version }(metadata.Version)
		plain, _, _ := strings.Cut(metadata.Version, "+")
		metadata.Version = plain + "+0123456789ab"
	}
	values := t.values
	if t.variedValues != nil {
		values = t.variedValues
	}
	documents, _ := t.documentsWith(values, secondSeed, revision, t.demands(secondSeed))
	return documents
}

// demands returns replacements for required and fail that let the render go on, if they are left to helm-controller.
func (t *releaseTemplater) demands(seed seed) template.FuncMap {
	if !t.lenient {
		return nil
	}
	return lenientDemands(seed)
}

func lenientDemands(seed seed) template.FuncMap {
	return template.FuncMap{
		"fail": func(string) string { return "" },
		"required": func(_ string, value any) any {
			if value == nil || value == "" {
				return [...]string{firstSeed: UnknownValue, secondSeed: rotated(UnknownValue)}[seed]
			}
			return value
		},
	}
}

// UnknownValue stands in for a value that only helm-controller can read.
const UnknownValue = "unknown-to-patchset"

var (
	placeholderName   = regexp.MustCompile(`\$\{[^}]*\}`)
	versionOrQuantity = regexp.MustCompile(`^v?\d`)
	// otherDigits leaves one of those valid: it keeps its letters, and gets no leading zero.
	otherDigits = strings.NewReplacer(strings.Split("01122334455667788991", "")...)
)

// secretValues leaves out a value that the chart's own text has, such as the name of a mode. That is no secret, and
// changing it would change the objects' structure.
func (t *releaseTemplater) secretValues() []string {
	if len(t.request.UnknownValues) == 0 {
		return nil
	}
	public := t.publicText()
	return slices.DeleteFunc(slices.Clone(t.request.UnknownValues), func(text string) bool { return strings.Contains(public, text) })
}

// varyValues returns the values with each secret, placeholder and sample changed, or nil if there is none.
func (t *releaseTemplater) varyValues() map[string]any {
	unknown := slices.DeleteFunc(scalarsOf(t.values), func(each scalar) bool {
		return !each.isOneOf(t.secrets) && !strings.Contains(fmt.Sprint(each.value), "${") && !each.isAmong(t.sampled)
	})
	if len(unknown) == 0 {
		return nil
	}
	return t.valuesWith(unknown, func(each scalar) any {
		text := fmt.Sprint(each.value)
		number, isNumber := each.value.(float64)
		flag, isBoolean := each.value.(bool)
		switch {
		case isNumber:
			return nextNumber(number)
		case isBoolean && each.isAmong(t.sampled):
			return !flag
		case each.isAmong(t.sampled) && versionOrQuantity.MatchString(text):
			return otherDigits.Replace(text)
		case each.isOneOf(t.secrets) || each.isAmong(t.sampled):
			return rotated(text)
		}
		return placeholderName.ReplaceAllStringFunc(text, rotated)
	})
}

// nextNumber also changes a number that is too large for adding one to do so.
func nextNumber(number float64) float64 { return max(number+1, math.Nextafter(number, math.Inf(1))) }

// rotated returns a text of the same shape, with every letter and digit replaced by the next.
func rotated(text string) string {
	return strings.Map(func(r rune) rune {
		for _, alphabet := range []string{digits, letters[:26], letters[26:]} {
			if i := strings.IndexRune(alphabet, r); i >= 0 {
				return rune(alphabet[(i+1)%len(alphabet)])
			}
		}
		return r
	}, text)
}
