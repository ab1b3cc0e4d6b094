package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// cancelOnInterrupt makes Ctrl-C end the command's context rather than the process, so that temporary files are removed.
// A second Ctrl-C ends the process. The caller must call restore.
func cancelOnInterrupt(cmd *cobra.Command) (restore func()) {
	parent := cmd.Context()
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	cmd.SetContext(ctx)
	return func() {
		stop()
		cmd.SetContext(parent)
	}
}
