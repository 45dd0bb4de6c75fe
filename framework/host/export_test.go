package host

import (
	"context"

	"github.com/minigame/minigame/framework/host/internal/disk"
)

// NewOn is New with another disk under the data folder.
func NewOn(ctx context.Context, opts Options, files disk.Disk) (*Host, error) {
	return newHost(ctx, opts, files)
}

// Residue counts all that the host holds for players and rooms.
func (h *Host) Residue() int {
	_, entries := h.lobby.Count()
	running, restoring, ended := h.rooms.Count()
	_, leases := h.catalog.Count()
	return entries + running + restoring + ended + leases + h.directory.Len() + h.quota.Places() + h.post.Outliving()
}
