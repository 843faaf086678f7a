package capture

import (
	"errors"
	"testing"

	"example.org/saccade/camera"
	"example.org/saccade/camera/rpicam/rpicamtest"
)

func TestAPiCameraFillsAgainOnlyTheFramesThatAreGivenBack(t *testing.T) {
	rpicamtest.Install(t, "rpicam-vid", rpicamtest.Pi{Sensor: "imx219", Align: 64})
	source := must(Opts{Width: 128}.Open(t.Context(), "rpicam"))
	defer source.Close()
	kept, reused := map[*byte]bool{}, 0
	for i := 0; i < 12 || reused == 0 && i < 300; i++ {
		frame, err := source.Next(t.Context())
		if errors.Is(err, camera.ErrStalled) { // on a busy machine
			continue
		} else if err != nil || frame.Planes[2].Pix[1] != rpicamtest.Sample(2, 1, 0) {
			t.Fatal("a wrong frame:", err)
		}
		memory := &frame.Planes[0].Pix[0]
		if wasKept, known := kept[memory]; wasKept {
			t.Fatal("a frame that was kept has been filled again")
		} else if known {
			reused++
		}
		if kept[memory] = i%3 == 0; !kept[memory] {
			frame.Planes[2].Pix[1] = 0
			source.Recycle(frame)
		}
	}
	if reused == 0 {
		t.Error("no frame was filled again")
	}
}
