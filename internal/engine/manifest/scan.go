package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
)

// Scan is a file that has been split and measured, but not yet parsed. Input past the limit on values
// can so be refused before any time is spent on it. Renders can share a scan, and its documents.
type Scan struct {
	file  string
	parse func() ([]Document, limit.Cost)
}

// NewScan scans a file on all cores, and charges for the values that parsing it will give.
func NewScan(file File, usage *limit.Usage) (*Scan, error) {
	parts, err := partsOf(file)
	var values int64
	for _, part := range parts {
		values += part.values
	}
	if overspent := usage.Values.Spend(values); overspent != nil {
		return nil, diag.Errorf(diag.Position{File: file.Name}, "%w", overspent)
	}
	return &Scan{file: file.Name, parse: sync.OnceValues(func() ([]Document, limit.Cost) {
		if err != nil {
			return failed(file.Name, err), limit.Cost{}
		}
		own := limit.NewUsage()
		documents := slices.Concat(parallel.Map(parts, func(p part) []Document { return p.read(own) })...)
		cost := own.Cost()
		cost.Values -= values
		return documents, cost
	})}, nil
}

// Parse returns the documents of scanned files, in order and on all cores.
func Parse(scans []*Scan, usage *limit.Usage) []Document {
	parallel.Map(scans, func(scan *Scan) limit.Cost {
		_, cost := scan.parse()
		return cost
	})
	var all []Document
	for _, scan := range scans {
		documents, cost := scan.parse()
		// One error about a limit is enough: once a budget is spent, every document fails.
		if i := slices.IndexFunc(documents, Document.isPastLimit); i >= 0 {
			return append(append(all, documents[:i]...), Document{Start: documents[i].Start, Problems: documents[i].Problems})
		}
		if err := usage.Add(cost); err != nil {
			return append(all, failed(scan.file, err)...)
		}
		all = append(all, documents...)
	}
	return all
}

// Read scans and parses one file.
func Read(file File, usage *limit.Usage) []Document {
	scan, err := NewScan(file, usage)
	if err != nil {
		return failed(file.Name, err)
	}
	return Parse([]*Scan{scan}, usage)
}

// ReadText reads the objects of YAML text that starts at the given position.
func ReadText(text string, start diag.Position, usage *limit.Usage) []Document {
	var documents []Document
	for each := range split(text, start) {
		documents = append(documents, skimmed(each).read(usage)...)
	}
	return documents
}

// ReadFilled is ReadText for text whose placeholders may be filled in after parsing.
func ReadFilled(text string, start diag.Position, fill func(node.Parsed) (node.Parsed, diag.List), usage *limit.Usage) []Document {
	var documents []Document
	for each := range split(text, start) {
		if strings.Contains(each.text, "${") {
			written, _ := node.Parse(each.text, each.start, usage) // reading it as it is reports the error
			if filled, problems := fill(written); filled.Root != written.Root || problems != nil {
				filled.Warnings = append(filled.Warnings, problems...)
				documents = append(documents, FromTree(filled))
				continue
			}
		}
		documents = append(documents, skimmed(each).read(usage)...)
	}
	return documents
}

func (d Document) isPastLimit() bool {
	return len(d.Problems) > 0 && errors.Is(d.Problems, limit.ErrExceeded)
}

func failed(file string, err error) []Document {
	at := diag.Position{File: file}
	return []Document{{Start: at, Problems: diag.From(err, at)}}
}

// part is a YAML document, or a whole JSON file.
type part struct {
	chunk
	isJSON bool
	// header is set if the skimmer has proved the text valid.
	header    string
	firstLine int
	values    int64
}

func partsOf(file File) ([]part, error) {
	if isJSON(file) {
		text, err := file.Text()
		return []part{{chunk: chunk{text: text, start: diag.Position{File: file.Name}}, isJSON: true, values: node.Estimate(text)}}, err
	}
	chunks, err := chunksOf(file, 1)
	return parallel.Map(chunks, skimmed), err
}

func skimmed(document chunk) part {
	header, firstLine, _ := skim(document.text)
	return part{chunk: document, header: header, firstLine: firstLine, values: node.Estimate(cmp.Or(header, document.text))}
}

func (p part) read(usage *limit.Usage) []Document {
	if p.isJSON {
		return p.readJSON(usage)
	}
	if object := p.skimmedObject(usage); object != nil {
		return []Document{{Start: p.start, Objects: []*Object{object}}}
	}
	tree, err := p.parse(usage)
	if err != nil {
		return []Document{{Start: p.start, Problems: diag.From(err, p.start), Unparsed: p.text}}
	}
	document := FromTree(tree)
	// Kubernetes' reader takes nothing but a comment after ---, so such a document is written anew.
	_, afterMarker := marker(p.text)
	if len(document.Problems) == 0 && len(document.Objects) == 1 && document.Objects[0].root == tree.Root && !afterMarker {
		document.Objects[0].text, document.Objects[0].firstLine = p.text, p.start.Line
	}
	return []Document{document}
}

func (p part) parse(usage *limit.Usage) (node.Parsed, error) {
	if p.header == "" {
		return node.Parse(p.text, p.start, usage)
	}
	if err := usage.Values.Spend(node.Estimate(p.text)); err != nil {
		return node.Parsed{}, diag.Errorf(p.start, "%w", err)
	}
	root := parseSkimmed(p.text, p.start)
	return node.Parsed{Root: root, Start: p.start.At(root.Line())}, nil
}

func (p part) readJSON(usage *limit.Usage) []Document {
	trees, err := node.ParseJSON(p.text, p.start.File, usage)
	if err != nil {
		return failed(p.start.File, err)
	}
	documents := make([]Document, len(trees))
	for i, tree := range trees {
		documents[i] = FromTree(tree)
	}
	return documents
}

// skimmedObject returns nil for anything but a sound document of one object.
func (p part) skimmedObject(usage *limit.Usage) *Object {
	if p.header == "" || usage.Values.Spend(p.values) != nil {
		return nil
	}
	object, err := NewObject(parseSkimmed(p.header, p.start), p.start.At(p.start.Line+p.firstLine))
	if err != nil || strings.HasSuffix(object.Kind, "List") {
		return nil
	}
	object.header, object.root, object.text, object.firstLine = object.root, nil, p.text, p.start.Line
	return object
}
