// Works in goroutines while the collector runs, and starts the command in its arguments.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

//go:noinline
func stir(state uint64, results chan uint64) {
	for i := 0; i < 40000000; i++ {
		state = state*6364136223846793005 + 1
	}
	results <- state
}

func main() {
	results := make(chan uint64)
	for seed := uint64(0); seed < 3; seed++ {
		go stir(seed, results)
	}
	sum := uint64(0)
	for i := 0; i < 3; i++ {
		runtime.GC()
		sum += <-results
	}
	child := exec.Command(os.Args[1], os.Args[2:]...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	fmt.Println(sum, child.Run())
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	fmt.Fprintf(os.Stderr, "process %.6f\n", float64(usage.Utime.Nano()+usage.Stime.Nano())*1e-9)
}
