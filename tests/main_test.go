package tests

import (
	"flag"
	"runtime"
	"runtime/debug"
	"strconv"
	"testing"
)

func TestMain(m *testing.M) {
	// The SDK and the emulator make much garbage over a small heap, so collecting less often saves time.
	debug.SetGCPercent(400)
	// A browser's tests spend much of their time waiting, so by default more tests run at once than there are cores.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // the flag exists, and takes any number
	m.Run()
}
