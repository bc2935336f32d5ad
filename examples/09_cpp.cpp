// From C++: handles that free themselves, and leaves that call an object's methods.
#include <exception>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "run.h"

namespace {

const char *const xml = R"(
<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence> <OpenVent/> <VentIsOpen/> </Sequence>
  </BehaviorTree>
</root>)";

class Vent {
  public:
    tw_status open() {
        if (is_open() == TW_SUCCESS)
            throw std::logic_error("the vent is already open");
        percent_ += 50;
        std::cout << "the vent is " << percent_ << "% open\n";
        return percent_ < 100 ? TW_RUNNING : TW_SUCCESS;
    }

    tw_status is_open() const {
        return percent_ == 100 ? TW_SUCCESS : TW_FAILURE;
    }

  private:
    int percent_ = 0;
};

// An exception must not unwind through the engine. As an error, it halts what is running.
template <class Object, auto method> tw_status call(tw_node *node) noexcept {
    try {
        return (static_cast<Object *>(tw_context(node))->*method)();
    } catch (const std::exception &error) {
        return tw_failf(node, "%s", error.what());
    }
}

template <class Handle> using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

} // namespace

int main() {
    Vent vent;
    Owned<tw_registry> registry(tw_registry_create(nullptr), tw_registry_destroy);
    tw_add_action(registry.get(), "OpenVent", call<Vent, &Vent::open>, &vent);
    tw_add_condition(registry.get(), "VentIsOpen", call<Vent, &Vent::is_open>, &vent);
    Owned<tw_program> program(tw_load_text(registry.get(), xml, nullptr), tw_program_destroy);
    Owned<tw_instance> robot(tw_instance_create(program.get()), tw_instance_destroy);
    return robot && run_to_the_end(robot.get()) == TW_SUCCESS ? 0 : 1;
}
