/* Whether a function can be called through another's type. C cannot ask this: to it, an int is not
 * an enum, nor a pointer a handle. */
#ifndef TESTS_SAME_ABI_HPP
#define TESTS_SAME_ABI_HPP

#include <type_traits>

/* Integers, enums and pointers travel in the same registers, and floats in others. */
template <class Ours, class Theirs> constexpr bool same_value()
{
    using our_target = std::remove_cv_t<std::remove_pointer_t<Ours>>;
    using their_target = std::remove_cv_t<std::remove_pointer_t<Theirs>>;
    if constexpr (std::is_void_v<Ours> && std::is_void_v<Theirs>)
        return true;
    else if constexpr (std::is_class_v<Ours> && std::is_class_v<Theirs>)
        return sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs);
    else if constexpr (!std::is_scalar_v<Ours> || !std::is_scalar_v<Theirs>)
        return false;
    else if constexpr (std::is_pointer_v<Ours> && std::is_void_v<our_target>)
        return sizeof(Ours) == sizeof(Theirs) && !std::is_floating_point_v<Theirs>;
    else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>)
        return same_value<our_target, their_target>();
    else
        return !std::is_pointer_v<Ours> && !std::is_pointer_v<Theirs> &&
               sizeof(Ours) == sizeof(Theirs) &&
               std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
}

template <class Ours, class Theirs> struct same_abi;

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
struct same_abi<OurResult(Ours...), TheirResult(Theirs...)> {
    static constexpr bool holds()
    {
        if constexpr (sizeof...(Ours) != sizeof...(Theirs))
            return false;
        else
            return same_value<OurResult, TheirResult>() && (same_value<Ours, Theirs>() && ...);
    }
};

static_assert(!same_abi<int(int), int(int, int)>::holds());
static_assert(!same_abi<int(), long()>::holds());
static_assert(!same_abi<int(int *), int(long *)>::holds());
static_assert(!same_abi<int(int *), int(float *)>::holds());
static_assert(!same_abi<int(void *), int(int)>::holds());
static_assert(!same_abi<int(long), int(long *)>::holds());

#endif
