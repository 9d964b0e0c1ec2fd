import cupy
class Worker:
    def __init__(self, device_id: int = None):
        self.device_id = device_id
    def activate(self):
        if self.device_id:  # EXPECT: any
            cupy.cuda.Device(self.device_id).use()
