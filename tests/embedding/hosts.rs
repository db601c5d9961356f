//! `#[c(host)]`

use cminus::{Caller, Failure, Ptr, TrapKind, cminus};

cminus! {
    #[c(host)]
    mod driver {
        struct port;
        struct device { int (*read)(uint8_t at, uint8_t *room, uint32_t size); struct port *port; };
        int bus_read(uint8_t at, uint8_t *room, uint32_t size);
        void wait(struct port *port, int micros);
        char *choose(char **names, int count);

        void attach(struct device *device) { device->read = bus_read; }
        int identify(const struct device *device) {
            uint8_t id[2];
            wait(device->port, 5);
            return device->read(0xd0, id, sizeof id) ? -1 : id[0] << 8 | id[1];
        }
        int initial(void) { return *choose((char *[]){"left", "right"}, 2); }
    }
}

#[derive(Clone, Default)]
struct Bus {
    waited: i32,
    is_broken: bool,
}

impl driver::Host for Bus {
    fn bus_read(&mut self, at: u8, room: &mut [u8], size: u32) -> Result<i32, Failure> {
        room[..size as usize].copy_from_slice(&[at, 1]);
        if self.is_broken { Err("no answer".into()) } else { Ok(0) }
    }

    fn wait(&mut self, port: Ptr<driver::port>, micros: i32) -> Result<(), Failure> {
        self.waited += micros * i32::from(port.is_null());
        Ok(())
    }

    fn choose(&mut self, c: &mut Caller, names: Ptr<Ptr<u8>>, n: i32) -> Result<Ptr<u8>, Failure> {
        Ok(names.add(n as usize - 1).read(c)?)
    }
}

#[test]
fn imports_are_methods_of_a_value_that_the_state_owns() {
    let (mut c, mut device) = (driver::State::new(Bus::default()), driver::device::default());
    c.attach(&mut device).unwrap();
    assert_eq!((c.identify(&device), c.initial()), (Ok(0xd001), Ok(b'r'.into())));

    let mut broken = c.clone();
    broken.host.is_broken = true;
    let trap = broken.identify(&device).unwrap_err();
    assert_eq!(trap.kind(), TrapKind::ImportFailed);
    assert_eq!(trap.cause().unwrap().to_string(), "no answer");
    assert_eq!((c.host.waited, broken.host.waited), (5, 10));
}

#[test]
fn a_host_may_be_borrowed_by_a_module_with_no_heap() {
    cminus! {
        #[c(host)]
        mod ticker {
            void tick(int n);
            void count(int n) { while (n) tick(n--); }
        }
    }
    impl ticker::Host for Vec<i32> {
        fn tick(&mut self, n: i32) -> Result<(), Failure> {
            self.push(n);
            Ok(())
        }
    }
    let mut ticks = Vec::new();
    ticker::State::new(&mut ticks).count(3).unwrap();
    assert_eq!(ticks, [3, 2, 1]);
}

#[test]
fn an_import_in_scope_may_take_a_caller_too() {
    fn greeting(c: &mut Caller, n: i32) -> Result<Ptr<u8>, cminus::Trap> {
        Ptr::alloc_str(c, &"hi".repeat(n as usize))
    }
    cminus! {
        mod greeter {
            char *greeting(int n);
            int length(int n) { char *text = greeting(n); n = strlen(text); free(text); return n; }
        }
    }
    assert_eq!(greeter::State::new().length(3), Ok(6));
}
