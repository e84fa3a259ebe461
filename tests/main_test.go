package tests

import (
	"flag"
	"runtime"
	"strconv"
	"testing"
)

// A browser's tests spend much of their time waiting, so by default more tests run at once than there are cores.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // the flag exists, and takes any number
	m.Run()
}
