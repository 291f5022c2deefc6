// Package released fills in the deprecated fields of an agent's Description,
// which programs written against a release may still read.
package released

import "turnview/session/agent"

// Describe sets the deprecated flags from the adapter's abilities.
func Describe(d agent.Description, adapter agent.Adapter, options agent.Options) agent.Description {
	_, d.Remote = adapter.(agent.Remote)
	_, d.Trial = adapter.(agent.Restrictable)
	_, d.Models = adapter.(agent.ModelChooser)
	_, d.Steer = adapter.(agent.Steerer)
	_, d.Images = adapter.(agent.ImageTaker)
	_, d.NeedsTrust = adapter.(agent.TrustChecker)
	_, d.ForksAfresh = adapter.(agent.ForkExplainer)
	_, d.OwnUI = adapter.(agent.UIProvider)
	_, compacts := adapter.(agent.Compactor)
	d.Compact = compacts && !options.NoRetries
	d.StartsWithoutInput = true
	return d
}
