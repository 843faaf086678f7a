package visca

import (
	"math"
	"time"
)

// stallAfter is how long a camera may come no nearer, as it does while it turns round.
const stallAfter = 600 * time.Millisecond

// journey follows a camera to its goal, to tell a slow move from one that will never end.
type journey struct {
	goal               position
	tolerance, nearest float64 // counts
	progressed         time.Time
}

func newJourney(goal position, tolerance float64) *journey {
	return &journey{goal: goal, tolerance: tolerance, nearest: math.Inf(1)}
}

// onCourse notes where the camera is, and reports whether that is at the goal or
// on the way there. ended means that the camera has finished with the command.
func (j *journey) onCourse(at position, ended bool, now time.Time) bool {
	distance := math.Hypot(float64(at[0])-float64(j.goal[0]), float64(at[1])-float64(j.goal[1]))
	if distance < j.nearest {
		j.nearest, j.progressed = distance, now
	}
	return distance <= j.tolerance || (!ended && now.Sub(j.progressed) < stallAfter)
}
