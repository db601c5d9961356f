//! A sensor's formulas, which read the hardware through a Rust function.

use cminus::{Trap, cminus};

cminus! {
    mod thermistor {
        #define FULL_SCALE 4096
        #define ZERO_CELSIUS 273.15f

        // The thermistor is the lower half of a voltage divider.
        struct calibration { float series_ohms, ohms_at_25, beta; };

        uint16_t read_adc(uint8_t channel);

        static int32_t smoothed = -1;

        // The temperature in degrees Celsius, by the beta equation, after a low-pass filter.
        float temperature(const struct calibration *it, uint8_t channel) {
            int32_t sample = (int32_t)read_adc(channel) << 4;
            smoothed = smoothed < 0 ? sample : smoothed + ((sample - smoothed) >> 2);
            float ohms = it->series_ohms * smoothed / ((FULL_SCALE << 4) - smoothed);
            float inverse = 1 / (ZERO_CELSIUS + 25) + logf(ohms / it->ohms_at_25) / it->beta;
            return 1 / inverse - ZERO_CELSIUS;
        }
    }
}

/// Stands in for the converter. Its error would come back in the trap.
fn read_adc(channel: u8) -> Result<u16, &'static str> {
    [2048, 1200].get(usize::from(channel)).copied().ok_or("there is no such channel")
}

fn main() -> Result<(), Trap> {
    let calibration = thermistor::calibration { series_ohms: 10e3, ohms_at_25: 10e3, beta: 3950.0 };
    let mut sensor = thermistor::State::new();
    assert!((sensor.temperature(&calibration, 0)? - 25.0).abs() < 0.01);
    for _ in 0..5 {
        println!("{:.1} °C", sensor.temperature(&calibration, 1)?);
    }
    println!("{}", sensor.temperature(&calibration, 7).unwrap_err());
    Ok(())
}
