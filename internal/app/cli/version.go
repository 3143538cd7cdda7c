package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in builds that have no version control to ask, such as the image's.
var release string

func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func (p *program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  arguments(0, 0),
		RunE:  func(*cobra.Command, []string) error { return p.printf("rungraph %s\n", version()) },
	}
}
