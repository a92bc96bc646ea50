"""The demo lab. `labsys.demo.lab` lists its parts."""
