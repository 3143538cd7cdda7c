package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/goccy/go-yaml"
)

var extension = regexp.MustCompile(`(?m)^extend type (\w+)`)

// generateSubgraph runs gqlgen with the shared options and one subgraph's paths. Types bind by
// name to those of the subgraph's domain package.
func generateSubgraph(service string, unpatched bool) error {
	root := path.Join("subgraphs", service)
	out := path.Join(root, "internal/gql")
	own, err := filepath.Glob(path.Join(root, "*.graphqls"))
	if err != nil {
		return err
	}
	var sdl strings.Builder
	for _, file := range own {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		sdl.Write(text)
	}
	if err := writeConnections(root, sdl.String()); err != nil {
		return err
	}

	if err := writeFeed(out, service); err != nil {
		return err
	}
	options, err := os.ReadFile("gqlgen.yml")
	if err != nil {
		return err
	}
	cfg := config.DefaultConfig()
	if err := yaml.UnmarshalWithOptions(options, cfg, yaml.DisallowUnknownField()); err != nil {
		return err
	}
	cfg.SchemaFilename = config.StringList{"graph/schema/common.graphqls"}
	for _, extended := range extension.FindAllStringSubmatch(sdl.String(), -1) {
		// These are globs, so a type with no shared file adds nothing.
		cfg.SchemaFilename = append(cfg.SchemaFilename, "graph/schema/"+strings.ToLower(extended[1])+".graphqls")
	}
	cfg.SchemaFilename = append(append(cfg.SchemaFilename, own...), path.Join(out, "*.graphqls"))
	cfg.AutoBind = append(cfg.AutoBind, path.Join(module, root, "internal/domain"), path.Join(module, out, "connections"))
	cfg.Exec.Filename, cfg.Exec.Package = path.Join(out, "exec.go"), "gql"
	cfg.Model.Filename, cfg.Model.Package = path.Join(out, "models.go"), "gql"
	cfg.Federation.Filename, cfg.Federation.Package = path.Join(out, "federation.go"), "gql"
	if err := config.CompleteConfig(cfg); err != nil {
		return fmt.Errorf("gqlgen.yml: %w", err)
	}
	var counted census
	if err := api.Generate(cfg, api.AddPlugin(&counted), api.AddPlugin(feedResolvers{service})); err != nil || unpatched {
		return err
	}
	return counted.useRounds(cfg.Exec.Filename, cfg.Federation.Filename)
}
