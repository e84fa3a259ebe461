package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// threadFiles returns the content of one file of /proc for each thread of a process.
func threadFiles(pid int, name string) (contents [][]byte) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/%s", pid, name))) {
		if content, err := os.ReadFile(path); err == nil { // the thread may have ended
			contents = append(contents, content)
		}
	}
	return contents
}

// waitForSleep waits until no thread of a process is running, or for that long at most.
func waitForSleep(pid int, longest time.Duration) {
	isRunning := func(stat []byte) bool { return bytes.Contains(stat, []byte(") R ")) }
	for start := time.Now(); time.Since(start) < longest && slices.ContainsFunc(threadFiles(pid, "stat"), isRunning); {
		time.Sleep(100 * time.Microsecond)
	}
}

// processorTimeOf returns how long a process's threads have run, in user and kernel mode.
func processorTimeOf(pid int) (total time.Duration) {
	// The kernel updates a thread's figure when the thread stops running, and otherwise only at each tick.
	waitForSleep(pid, time.Millisecond)
	for _, schedstat := range threadFiles(pid, "schedstat") {
		total += time.Duration(must(strconv.ParseInt(string(bytes.Fields(schedstat)[0]), 10, 64)))
	}
	return total
}

// processorTimeFor returns the milliseconds of processor time that a process uses while do runs. Work that the
// process had left in the background, such as that of Node's compiler, may finish first and is not counted.
func processorTimeFor(pid int, do func()) float64 {
	waitForSleep(pid, time.Second)
	before := processorTimeOf(pid)
	do()
	return millis(processorTimeOf(pid) - before)
}

// processorTimeOfEnded returns how long a command ran, in user and kernel mode.
func processorTimeOfEnded(command *exec.Cmd) time.Duration {
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

// peakMiBOf returns the most memory that a process has had resident.
func peakMiBOf(pid int) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	return must(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)) / 1024
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
