package disk_test

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/framework/host/internal/disk/disktest"
)

func TestReserveLendsItsDescriptorsAndGetsThemBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := new(disktest.Disk)
		reserve := disk.NewReserve(files)
		files.UseUpDescriptors()
		opened := make(chan disk.File, 100)
		for range disk.ReserveSize + 1 {
			go func() {
				file, err := reserve.OpenFile(os.DevNull, os.O_RDONLY)
				if err != nil {
					t.Error(err)
				}
				opened <- file
			}()
		}
		if synctest.Wait(); len(opened) != disk.ReserveSize {
			t.Fatalf("%d files are open", len(opened))
		}
		for range disk.ReserveSize + 1 {
			(<-opened).Close()
		}
		if _, err := files.OpenFile(os.DevNull, os.O_RDONLY); !errors.Is(err, syscall.EMFILE) {
			t.Fatalf("another user got a descriptor of the reserve: %v", err)
		}
		reserve.Close()
		if err := disk.Use(files, os.DevNull, os.O_RDONLY, func(disk.File) error { return nil }); err != nil {
			t.Fatal(err)
		}
	})
}
