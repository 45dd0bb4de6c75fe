// Generate writes the catalog schemas, and the tables of keys in
// docs/catalog.md. It runs in the directory of package schema.
package main

import (
	"log"
	"os"
	"path/filepath"
)

const page = "../../docs/catalog.md"

func main() {
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, data := range files {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the files by path, given the directory of package schema.
func generate(dir string) (map[string][]byte, error) {
	files := make(map[string][]byte)
	for name, root := range roots() {
		data, err := schemaFile(name, root)
		if err != nil {
			return nil, err
		}
		files[filepath.Join(dir, name+".schema.json")] = data
	}
	path := filepath.Join(dir, page)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	files[path], err = withTables(string(text))
	return files, err
}
