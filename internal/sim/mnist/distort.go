package mnist

import "math/rand/v2"

// Distort writes a digit as another hand might have: turned, sheared, stretched
// and slightly bent.
func Distort(rng *rand.Rand, dst, src *[Side * Side]byte) {
	const side, middle = Side, float32(Side-1) / 2
	draw := func(deviation float64) float32 { return float32(deviation * rng.NormFloat64()) }
	turn, zoom := draw(0.1), 1+draw(0.04)
	// Each source coordinate is a quadratic in x and y.
	u := [6]float32{middle + draw(0.3), zoom + draw(0.08), draw(0.08) - turn, draw(0.005), draw(0.008), draw(0.008)}
	v := [6]float32{middle + draw(0.3), draw(0.05) + turn, zoom + draw(0.03), draw(0.008), draw(0.008), draw(0.005)}
	for i := range dst {
		x, y := float32(i%side)-middle, float32(i/side)-middle
		// Squares are taken about their mean over a digit, so that bending does not shift it.
		xx, xy, yy := x*x-16, x*y, y*y-32
		fromX := u[0] + u[1]*x + u[2]*y + u[3]*xx + u[4]*xy + u[5]*yy
		fromY := v[0] + v[1]*x + v[2]*y + v[3]*xx + v[4]*xy + v[5]*yy
		if dst[i] = 0; fromX < 0 || fromY < 0 || fromX >= side-1 || fromY >= side-1 {
			continue
		}
		at, right, down := int(fromY)*side+int(fromX), fromX-float32(int(fromX)), fromY-float32(int(fromY))
		top := float32(src[at])*(1-right) + float32(src[at+1])*right
		bottom := float32(src[at+side])*(1-right) + float32(src[at+side+1])*right
		// Interpolating softens the strokes' edges; the gain restores them.
		dst[i] = uint8(min(max(1.15*(top*(1-down)+bottom*down-128)+128, 0), 255))
	}
}
