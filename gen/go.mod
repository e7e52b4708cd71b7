module github.com/signalbox-router/signalbox/gen

go 1.26.7
