package pages

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

// assetsDir holds the files whose names carry a hash of their content.
const assetsDir = "assets"

// file is read and compressed when it is first asked for, so that a process which serves no
// browser pays nothing for the pages.
type file struct {
	name       string
	dist       fs.FS
	compressed func() (compressed, error)
}

type compressed struct {
	gzip []byte
	etag string
}

func listFiles(dist fs.FS) (map[string]*file, error) {
	files := map[string]*file{}
	err := fs.WalkDir(dist, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = &file{name: name, dist: dist, compressed: sync.OnceValues(func() (compressed, error) {
				return compress(dist, name)
			})}
		}
		return err
	})
	return files, err
}

func compress(dist fs.FS, name string) (compressed, error) {
	content, err := fs.ReadFile(dist, name)
	if err != nil {
		return compressed{}, err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write(content); err != nil {
		return compressed{}, err
	}
	err = writer.Close()
	sum := sha256.Sum256(content)
	return compressed{gzip: packed.Bytes(), etag: fmt.Sprintf(`W/"%x"`, sum[:12])}, err
}

func (f *file) serve(w http.ResponseWriter, r *http.Request) {
	packed, err := f.compressed()
	content, gzipped := packed.gzip, acceptsGzip(r)
	if err == nil && !gzipped {
		content, err = fs.ReadFile(f.dist, f.name)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}

	header := w.Header()
	header.Set("Content-Type", contentType(f.name))
	header.Set("ETag", packed.etag)
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cache-Control", "no-cache")
	if path.Dir(f.name) == assetsDir {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	if gzipped {
		header.Set("Content-Encoding", "gzip")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func contentType(name string) string {
	// The system's table wins in package mime, and some Windows machines call scripts text/plain.
	if path.Ext(name) == ".js" {
		return "text/javascript; charset=utf-8"
	}
	if known := mime.TypeByExtension(path.Ext(name)); known != "" {
		return known
	}
	return "application/octet-stream"
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		coding, weight, _ := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q=")
		if strings.EqualFold(coding, "gzip") {
			quality, err := strconv.ParseFloat(weight, 64)
			return err != nil || quality > 0
		}
	}
	return false
}
