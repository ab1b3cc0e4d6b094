package controllers

import (
	"regexp"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

const longestMessage = 8 << 10

// volatile matches what differs between two retries: a temporary file's name, and the local end of a connection.
var volatile = regexp.MustCompile(`(` + Name + `-[0-9a-f]{12}/[a-z]+)-\d+|(\.tar\.gz)\d+\b|((?:tcp|udp) )\S+:\d+->`)

// messageOf gives an error the same text on each retry, so that a retry causes no new event.
func messageOf(err error) string {
	return cutAtLine(volatile.ReplaceAllString(err.Error(), "$1$2$3"), longestMessage)
}

func cutAtLine(text string, most int) string {
	const roomForCount = len("\nand 1000000000 more lines")
	if len(text) <= most {
		return text
	}
	end := strings.LastIndexByte(text[:most-roomForCount], '\n')
	if end < 0 {
		return diag.Shorten(text, most)
	}
	return text[:end] + "\nand " + diag.Count(strings.Count(text[end:], "\n"), "more line")
}
