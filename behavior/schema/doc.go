// Package schema is the home of the JSON Schemas (draft 7) for a catalog's three
// files: skill.schema.json, flyobj.schema.json and buff.schema.json. Each stands
// alone, so it can be copied beside the catalogs for an editor to find. The
// package has no Go API; see docs/catalog.md.
//
// The schemas and the tables of keys in that page are generated from one list,
// in internal/generate. This package's tests compare them with the loader.
package schema

//go:generate go run ./internal/generate
