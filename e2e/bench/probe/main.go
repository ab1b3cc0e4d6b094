// Command probe runs a program, and prints its elapsed and processor seconds, and its peak memory in bytes.
// The processor time includes child processes, and the memory is that of the largest process.
//
// It is a program of its own because a child's peak memory counts that of the parent that started it.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stderr = os.Stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		log.Fatal(err)
	}
	elapsed, state := time.Since(start), command.ProcessState
	usage, _ := state.SysUsage().(*syscall.Rusage)
	if runtime.GOOS != "darwin" {
		usage.Maxrss *= 1024
	}
	fmt.Println(elapsed.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), usage.Maxrss)
}
