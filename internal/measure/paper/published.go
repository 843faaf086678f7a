package paper

import (
	"slices"

	"example.org/saccade/internal/sim/display"
)

var publishedEccentricities = []float64{4, 8.5, 13, 17.5, 22, 26.5, 31, 35.5, 40}

// publishedAccuracy is what Daucé and Perrinet measured, at 1000 trials a cell, by
// contrast and number of saccades.
var publishedAccuracy = map[float64]map[Method][9]float64{
	0.7: {
		After(0): {.899, .756, .532, .287, .159, .104, .102, .112, .111},
		After(1): {.900, .879, .859, .782, .777, .724, .714, .672, .628},
		After(5): {.886, .866, .872, .854, .842, .833, .823, .800, .740},
	},
	0.5: {
		After(0): {.823, .699, .478, .306, .151, .108, .127, .105, .111},
		After(1): {.833, .811, .762, .717, .660, .625, .566, .537, .422},
		After(5): {.805, .780, .787, .752, .737, .686, .651, .602, .523},
	},
	0.3: {
		After(0): {.528, .455, .342, .182, .131, .103, .103, .115, .093},
		After(1): {.538, .512, .466, .397, .368, .318, .252, .234, .164},
		After(5): {.476, .470, .462, .404, .347, .341, .319, .288, .204},
	},
}

// Published returns the paper's accuracy for a cell, or nil if it has none for
// these conditions.
func (r *Report) Published(contrast, eccentricity float64, m Method) *float64 {
	row, ok := publishedAccuracy[contrast][m]
	e, i := r.Job.Experiment, slices.Index(publishedEccentricities, eccentricity)
	if !ok || i < 0 || e.Clutter != display.PaperClutter || e.Eval.Lens || r.Job.Pictures != "" {
		return nil
	}
	return &row[i]
}
