//go:build windows || darwin

package platform

// AvoidStartingABus does nothing here, where there is no D-Bus.
func AvoidStartingABus() {}
