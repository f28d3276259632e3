// A library that needs its own signals: one to catch a fault, and one to stop a loop for the collector.
package main

import "C"

import "runtime"

var nothing *int

func spin() {
	for {
	}
}

func init() {
	go spin()
}

//export Survive
func Survive() (caught C.int) {
	defer func() {
		if recover() != nil {
			caught = 1
		}
	}()
	runtime.GC()
	return C.int(*nothing)
}

func main() {}
