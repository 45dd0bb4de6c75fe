// Package disk is the host's way to files. It is an interface so that tests can
// put a failing disk under a host.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
)

// Recordings hold a match's secret, so only the owner may read anything.
const (
	folderMode = 0o700
	fileMode   = 0o600
)

// Disk has the functions of package os that the host uses.
type Disk interface {
	OpenFile(path string, flag int) (File, error)
	Rename(from, to string) error
	Remove(path string) error
	MkdirAll(path string) error
}

// File has the methods of os.File that the host uses.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Stat() (fs.FileInfo, error)
	Readdirnames(n int) ([]string, error)
	Truncate(size int64) error
	Sync() error
}

// OS is the real disk.
type OS struct{}

// OpenFile calls os.OpenFile.
func (OS) OpenFile(path string, flag int) (File, error) {
	file, err := os.OpenFile(path, flag, fileMode)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Rename calls os.Rename.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove calls os.Remove.
func (OS) Remove(path string) error { return os.Remove(path) }

// MkdirAll calls os.MkdirAll.
func (OS) MkdirAll(path string) error { return os.MkdirAll(path, folderMode) }

// Use opens a file for one function.
func Use(d Disk, path string, flag int, use func(File) error) error {
	file, err := d.OpenFile(path, flag)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

// ReadFile returns all of a file.
func ReadFile(d Disk, path string) (data []byte, err error) {
	err = Use(d, path, os.O_RDONLY, func(file File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		data = make([]byte, info.Size())
		_, err = io.ReadFull(io.NewSectionReader(file, 0, info.Size()), data)
		return err
	})
	return data, err
}

// Write writes at an offset, so that trying again covers what a failure left.
// With sync it waits for the disk.
func Write(file File, data []byte, offset int64, sync bool) error {
	if _, err := file.WriteAt(data, offset); err != nil || !sync {
		return err
	}
	return file.Sync()
}

// WriteFile makes a file that holds just data.
func WriteFile(d Disk, path string, data []byte, sync bool) error {
	return Use(d, path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, func(file File) error { return Write(file, data, 0, sync) })
}

// RemoveIfThere removes a file that may be missing.
func RemoveIfThere(d Disk, path string) error {
	if err := d.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SyncFolder makes the names in a folder last, if sync is set. Windows has no
// such call.
func SyncFolder(d Disk, path string, sync bool) error {
	if !sync || runtime.GOOS == "windows" {
		return nil
	}
	return Use(d, path, os.O_RDONLY, File.Sync)
}
