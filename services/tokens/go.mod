module github.com/signalbox-router/signalbox/services/tokens

go 1.26.7

require github.com/signalbox-router/signalbox/gen v0.0.0

replace github.com/signalbox-router/signalbox/gen => ../../gen

require github.com/signalbox-router/signalbox/internal v0.0.0

replace github.com/signalbox-router/signalbox/internal => ../../internal
