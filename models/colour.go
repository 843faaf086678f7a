package models

// SeesColour reports whether either network is given more than a picture's brightness.
func (m *Manifest) SeesColour() bool { return m.Fovea.Colour || m.Retina.Colour }
