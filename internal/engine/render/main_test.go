package render_test

import (
	"os"
	"testing"

	"github.com/patchset-dev/patchset/internal/input/load"
)

func TestMain(m *testing.M) {
	load.ServeChild()
	os.Exit(m.Run())
}
