//go:build !linux

package gctune

func prefault() {}
