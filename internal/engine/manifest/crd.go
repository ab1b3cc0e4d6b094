package manifest

// elided stands for a CRD's versions. As a placeholder, it fits any schema.
const (
	placeholder = "${ELIDED}"
	elided      = "  versions: " + placeholder + "\n"
)

// Abridged returns a CRD without its versions, which are nearly all of it, for work that they are no part of.
// Any other object, and a CRD that cannot be cut as text, is returned as it is.
func (o *Object) Abridged() *Object {
	switch {
	case !o.IsCRD() || o.versionsEnd == 0:
		return o
	case o.abridged != nil:
		return o.abridged
	}
	abridged := o.withoutContent()
	abridged.header, abridged.firstLine = o.header, o.firstLine
	abridged.source, abridged.outline = o.replaceVersions(o.source, elided)
	return abridged
}

// Unabridged returns an edit of the abridged CRD with its versions put back, just as they were written. It
// returns nil if the edit has touched their place.
func (o *Object) Unabridged(edited *Object) *Object {
	text := edited.Text()
	found, _, _ := skim(text)
	if found.versionsIn(text) != elided {
		return nil
	}
	whole := edited.withoutContent()
	whole.header, whole.firstLine, whole.abridged = edited.Header(), o.firstLine, edited
	whole.source, whole.outline = found.replaceVersions(text, o.versionsIn(o.source))
	return whole
}

func (o outline) versionsIn(text string) string { return text[o.versionsStart:o.versionsEnd] }

// replaceVersions returns the outlined text with other versions, and the outline of that.
func (o outline) replaceVersions(text, versions string) (string, outline) {
	replaced := text[:o.versionsStart] + versions + text[o.versionsEnd:]
	o.versionsEnd = o.versionsStart + int32(len(versions))
	return replaced, o
}
