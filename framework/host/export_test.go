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
	own := h.runner()
	_, entries := own.Lobby.Count()
	running, restoring, ended := own.Rooms.Count()
	if h.node != nil {
		entries += h.node.Count()
	}
	_, leases := h.catalog.Count()
	return entries + running + restoring + ended + leases + own.Directory.Len() + h.quota.Places() + own.Dispatcher.EndedRooms() + h.sessions.Feeds()
}
