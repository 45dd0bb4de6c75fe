// Prints the public surface of an assembly for .ci/api. Each line is one promise, so that a
// compatible change only adds lines.
using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

internal static class Surface
{
    // Parameters' names and defaults count, as callers may name the one and leave out the other.
    private static readonly SymbolDisplayFormat Format = new SymbolDisplayFormat(
        typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameAndContainingTypes,
        genericsOptions: (SymbolDisplayGenericsOptions)~0,
        memberOptions: (SymbolDisplayMemberOptions)~0 & ~SymbolDisplayMemberOptions.IncludeContainingType,
        parameterOptions: (SymbolDisplayParameterOptions)~0,
        delegateStyle: SymbolDisplayDelegateStyle.NameAndSignature,
        kindOptions: SymbolDisplayKindOptions.IncludeTypeKeyword | SymbolDisplayKindOptions.IncludeMemberKeyword,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes | SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier);

    // The arguments are the assembly, and then those that it refers to.
    private static void Main(string[] args)
    {
        var references = args.Select(path => MetadataReference.CreateFromFile(path)).ToArray();
        var assembly = (IAssemblySymbol)CSharpCompilation.Create("surface", references: references).GetAssemblyOrModuleSymbol(references[0])!;
        foreach (var line in Lines(assembly.GlobalNamespace)) Console.WriteLine(line);
    }

    private static bool IsVisible(ISymbol symbol) =>
        symbol.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected or Accessibility.ProtectedOrInternal;

    private static IEnumerable<string> Lines(INamespaceOrTypeSymbol owner)
    {
        var members = owner.GetMembers().Where(IsVisible).ToArray();
        if (owner is INamedTypeSymbol type)
        {
            yield return $"{type}: {(type.IsStatic ? "static " : "")}{(type.IsAbstract ? "abstract " : "")}{type.ToDisplayString(Format)}";
            if (type.TypeKind == TypeKind.Class && !type.IsSealed && !type.IsStatic) yield return $"{type} is not sealed";
            foreach (var parent in type.AllInterfaces.Append(type.EnumUnderlyingType ?? type.BaseType).OfType<ISymbol>().Where(IsVisible)) yield return $"{type} is a {parent}";

            // One line for all that a user must implement, so that one more is a change.
            var duties = members.Concat(type.AllInterfaces.SelectMany(parent => parent.GetMembers())).OfType<IMethodSymbol>().Where(method => method.IsAbstract);
            if (type.IsAbstract) yield return $"{type} needs {string.Join(", ", duties.Select(method => method.Name).OrderBy(name => name, StringComparer.Ordinal))}";
        }
        foreach (var member in members)
        {
            // A property's accessors are members too, so it may gain a setter.
            var lines = member is INamespaceOrTypeSymbol inner ? Lines(inner) : new[] { $"{owner}: {member.ToDisplayString(Format)}" };
            foreach (var line in lines) yield return line;
        }
    }
}
