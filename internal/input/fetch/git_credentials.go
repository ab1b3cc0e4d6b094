package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"github.com/kevinburke/ssh_config"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/registry"
)

// gitCredentials finds the user's credentials where Git and SSH keep them.
type gitCredentials struct {
	url   *url.URL
	basic *githttp.BasicAuth
}

func (c *gitCredentials) method() transport.AuthMethod {
	switch {
	case c.url.Scheme == "ssh":
		return &gitssh.PublicKeysCallback{User: cmp.Or(c.url.User.Username(), gitssh.DefaultUsername), Callback: c.sshKeys}
	case c.basic != nil:
		return c.basic
	}
	return nil // go-git takes any from the URL
}

// sshKeys returns the agent's keys, then those on disk that need no passphrase.
func (c *gitCredentials) sshKeys() ([]ssh.Signer, error) {
	var signers []ssh.Signer
	if agent, err := gitssh.NewSSHAgentAuth(gitssh.DefaultUsername); err == nil {
		signers, _ = agent.Callback() // an agent that fails just has no keys
	}
	home, _ := os.UserHomeDir()
	for _, name := range append(ssh_config.GetAll(c.url.Hostname(), "IdentityFile"), "~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa") {
		if inHome, found := strings.CutPrefix(name, "~/"); found {
			name = filepath.Join(home, inHome)
		}
		if key, err := gitssh.NewPublicKeysFromFile("", name, ""); err == nil {
			signers = append(signers, key.Signer)
		}
	}
	return signers, nil
}

func isDenied(err error) bool {
	return errors.Is(err, transport.ErrAuthenticationRequired) || errors.Is(err, transport.ErrAuthorizationFailed)
}

// lookUp finds a password once the server has asked for one, and reports whether to try again.
func (c *gitCredentials) lookUp(ctx context.Context, cause error) bool {
	if !isDenied(cause) || c.basic != nil {
		return false
	}
	if user, password, found := netrcLogin(c.url.Hostname()); found {
		c.basic = &githttp.BasicAuth{Username: user, Password: password}
	} else {
		c.basic = c.fromGit(ctx)
	}
	return c.basic != nil
}

// fromGit asks Git's credential helpers and GIT_ASKPASS, but never the terminal.
func (c *gitCredentials) fromGit(ctx context.Context) *githttp.BasicAuth {
	command := exec.CommandContext(ctx, "git", "credential", "fill")
	command.Dir = os.TempDir() // not a checkout, whose configuration is someone else's
	command.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	command.Stdin = strings.NewReader("url=" + c.url.String() + "\n\n")
	answer, err := command.Output()
	if err != nil {
		return nil
	}
	fields := map[string]string{}
	for line := range strings.Lines(string(answer)) {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		fields[name] = value
	}
	return &githttp.BasicAuth{Username: fields["username"], Password: fields["password"]}
}

// explain adds a hint to an error from go-git, and removes any credentials from it. For a refusal, go-git
// appends the response body, which may echo them, so those errors are replaced.
func (c *gitCredentials) explain(err error) error {
	_, unknownHost := errors.AsType[*knownhosts.KeyError](err)
	switch {
	case isDenied(err):
		return errors.New("authentication failed; check the credentials in your Git credential helper or ~/.netrc")
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return errors.New("repository not found; check the url, and the credentials if it is private")
	case registry.IsUntrusted(err):
		return registry.ExplainTLS(err)
	case unknownHost:
		return fmt.Errorf("%w; check the host's key in ~/.ssh/known_hosts", err)
	case strings.Contains(err.Error(), "unable to authenticate"):
		return errors.New("authentication failed; add the key to your SSH agent, or put it in ~/.ssh")
	}
	if c.basic != nil {
		return download.RedactError(err, c.url.String(), c.basic.Password)
	}
	return download.RedactError(err, c.url.String())
}
