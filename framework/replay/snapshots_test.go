package replay

import "testing"

func TestSnapshotsStayWithinTheirLimits(t *testing.T) {
	for _, size := range []int{1, 1 << 20} {
		var s snapshots
		state := make([]byte, size)
		for i := range int64(3 * maxSnapshots) {
			if s.add(snapshot{index: i, state: state}); len(s.kept) > maxSnapshots || len(s.kept)*size > maxSnapshotBytes {
				t.Fatalf("%d of %d bytes are kept", len(s.kept), size)
			}
		}
		if s.shift == 0 || len(s.kept) == 0 {
			t.Errorf("of %d bytes, %d are kept with the shift %d", size, len(s.kept), s.shift)
		}
	}
}
