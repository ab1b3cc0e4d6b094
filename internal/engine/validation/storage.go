package validation

import "slices"

func requestsStorage(c cursor) {
	if !c.Get("resources").IsUnresolved() && !c.Get("resources", "requests").IsUnresolved() {
		required("storage")(c.field("resources", "requests"))
		positive("storage")(c.field("resources", "requests"))
	}
}

func singlePodAccessStandsAlone(c cursor) {
	modes := c.Get("accessModes").Strings()
	isShared := func(mode string) bool {
		return slices.Contains([]string{"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"}, mode)
	}
	if slices.Contains(modes, "ReadWriteOncePod") && slices.ContainsFunc(modes, isShared) {
		c.field("accessModes").fail("", "ReadWriteOncePod goes with no other access mode")
	}
}

func keysAreTextOrBinary(c cursor) {
	binary := c.Get("binaryData").Edit()
	for _, entry := range c.Get("data").Entries() {
		if binary.Field(entry.Name).Value != nil {
			c.field("data", entry.Name).fail("remove one with null", "binaryData has this key too")
		}
	}
}
