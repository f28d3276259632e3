// Ends only if the runtime's SIGURG reaches a loop that makes no calls.
package main

import "C"

import (
	"fmt"
	"runtime"
	"time"
)

func main() {
	go func() {
		for {
		}
	}()
	for i := 0; i < 10; i++ {
		time.Sleep(20 * time.Millisecond)
		runtime.GC()
	}
	fmt.Println("collected")
}
