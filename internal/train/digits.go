package train

import (
	"context"
	"math"
	"math/rand/v2"

	"example.org/saccade/fovea"
	"example.org/saccade/internal/train/scene"
	"example.org/saccade/models"
)

var (
	whereRound = round{steps: 100, examplesPerScene: 8, emptyEvery: 3}
	whatRound  = round{steps: 200, examplesPerScene: 13, emptyEvery: 5, mined: math.MaxInt, saccades: 150}
)

// digits trains both networks for the scan rule, on scenes like real ones.
func (r *run) digits(ctx context.Context) (*models.Pack, error) {
	m := &r.manifest
	// The fovea is wide enough to show the letters on either side of an O or an l.
	m.TargetHeight, m.Fovea = 18, fovea.Opts{Size: 32, Deviation: 0.016, Adaptive: true, Taps: 6}
	r.scanned()
	learn, tune := HeldBack(r.Digits)
	corpus, err := scene.Load(ctx, r.Corpus, scene.Learn, learn)
	if err != nil {
		return nil, err
	}
	pool := &scenePool{run: r, paint: corpus.Practice, corrected: 0.05}
	where, err := pool.fitWhere(ctx, whereRound, nil)
	if err != nil {
		return nil, err
	}
	what, err := pool.fitWhat(ctx, whatRound, where, fineWhat)
	if err != nil {
		return nil, err
	}
	if corpus, err = scene.Load(ctx, r.Corpus, scene.Tune, tune); err != nil {
		return nil, err
	}
	return r.calibrateScan(ctx, what, where, scanCalibration{
		fits: 2, budget: m.Decision.MaxSaccades, empty: corpus.Empty, falseScenes: 0.03,
		leastFound: 0.1, // under a half, as the odds are fitted for a world with far fewer digits than the scenes have
		mixed: []sceneFunc{
			corpus.Card, corpus.Empty, corpus.Card, corpus.Monitor,
			func(rng *rand.Rand, _ int) scene.Scene { return corpus.Practice(rng, false) },
		},
	})
}
