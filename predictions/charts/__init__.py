"""The Vega-Lite charts of forecasts and studies."""
